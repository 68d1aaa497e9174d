"""The one Python scheduler: appending to a partial plan, inserting into one, and replaying one."""
