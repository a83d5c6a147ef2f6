"""AIV kernels, which run on the vector cores and synchronise by polling flags."""
