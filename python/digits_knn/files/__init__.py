"""Reading and writing sets of images, in every format."""
