"""The searches, and the policies that hold them to a budget."""
