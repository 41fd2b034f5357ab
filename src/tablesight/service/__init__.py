"""What people touch: the command line, the dashboard, files and the running table."""
