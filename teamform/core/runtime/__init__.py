"""What running a plugin takes: loading, options, stopping, progress and compiling."""
