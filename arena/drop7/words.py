"""Drop7 in words, for a language model."""

RULES = (
    "The game is Drop7. Each move drops a numbered disc into a column of a 7 by 7 board. A disc"
    " clears when its number equals the height of its column, or the length of the unbroken row of"
    " discs that it lies in. Covered discs count towards both. A disc that clears hits the covers"
    " next to it: one hit cracks a cover, and a second reveals its number. Discs then fall, and may"
    " clear in a chain, for many more points. After every fifth move the board rises over a new row"
    " of covers. The game ends when a disc would be pushed off the top. Each rise that you survive"
    " scores far more than any ordinary clear. A move is the number of a column."
)

BOARD = """\
The board, from the top. A dot is empty, # is a cover, and + is a cracked cover:
{rows}
The columns are 0 to 6, from the left.
The disc to drop is a {disc}. Drops until the board rises, with this one: {drops}."""
