"""The two networks, and the folder that holds them."""
