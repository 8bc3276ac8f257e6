"""The engine of the models: graph building, scopes, eager execution and tracing."""
