"""Each feature through each interface, as one factor at a time departs from a base case."""
