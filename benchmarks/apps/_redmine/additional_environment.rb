# One request at a time, since SQLite takes one writer; and no background threads for mail that is never sent.
config.allow_concurrency = false
config.active_job.queue_adapter = :inline
config.logger = Logger.new($stderr)
