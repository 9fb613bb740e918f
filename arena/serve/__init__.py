"""The service: a process that plays the queue, and one that serves its pages."""
