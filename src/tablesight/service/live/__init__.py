"""The running table: one writer keeps the game in step with the camera and the players."""
