"""The hot parts of the learned evaluators and their trainers. Every module here is compiled."""
