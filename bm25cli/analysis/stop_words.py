"""Words that add no score when a query has others. They are still indexed, so phrases and exact searches see them."""

ENGLISH = frozenset(
    b"a about after all also am an and any are as at be because been before being between both but by can could did do"
    b" does for from had has have he her his how i if in into is it its may me might more most must my no nor not of on"
    b" or other our should so some such than that the their them then there these they this those through to too very"
    b" was we were what when where which while who whom why will with would you your".split()
)

# These alone do not make a saying of a query: `the parser` asks for no more than `parser`.
ARTICLES = ("a", "an", "the")
