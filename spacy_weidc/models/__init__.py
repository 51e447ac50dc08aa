"""The architectures and the loss that configs refer to by name."""
