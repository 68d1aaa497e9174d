"""What the kernels of every neighbourhood share."""
