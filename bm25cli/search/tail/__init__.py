"""New hits as they are written: files and pipes give bytes, those become records, and each record is judged."""
