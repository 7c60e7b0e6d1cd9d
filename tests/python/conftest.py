from watching import forced, work

__all__ = ["forced", "work"]
