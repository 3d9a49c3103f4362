"""One step as a Boolean circuit: building it, reducing it, and running it on many states."""
