"""The conformance suites that plugin authors run."""
