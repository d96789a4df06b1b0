"""The local web app: parse a request, call the desk, answer."""
