"""Works out where the camera is and what its lens does, and how sure that is."""
