"""Makes benchmark tasks from a site, each with a grader that has been tested."""
