"""The viability controller of keshavsaharia/drop7-bench."""
