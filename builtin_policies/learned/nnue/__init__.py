"""An efficiently updatable neural network for Drop7: its play, training and inspection."""
