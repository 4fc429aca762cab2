"""What every other folder needs: errors, progress, and tasks on threads or Dask."""
