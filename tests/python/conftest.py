from watching import forced, launches, work

__all__ = ["forced", "launches", "work"]
