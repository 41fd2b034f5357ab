import os

# As the `tablesight` command does.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
