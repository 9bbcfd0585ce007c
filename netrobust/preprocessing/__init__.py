"""Filters, validation, and the grouping of detections and GPS fixes."""
