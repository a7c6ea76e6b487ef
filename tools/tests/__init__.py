"""Tests of scree-lab. With SCREE_APPS naming the built apps' folder, they also run those."""
