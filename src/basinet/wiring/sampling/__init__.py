"""Drawing threshold networks whose attractors pass a filter, for `ensemble` and `infer`."""
