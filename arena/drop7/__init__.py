"""Drop7 Hardcore."""
