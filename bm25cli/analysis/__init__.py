"""From text to passages to terms."""
