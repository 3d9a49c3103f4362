"""From time series to interactions."""
