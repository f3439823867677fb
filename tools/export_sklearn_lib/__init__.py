"""The implementation of export_sklearn.py. Only that module is a public interface."""
