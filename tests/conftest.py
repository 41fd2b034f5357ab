import os

# As the command does: the matrices are small, and idle threads would fight the other test processes.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
