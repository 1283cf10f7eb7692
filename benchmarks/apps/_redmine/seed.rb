# Creates the tables and fills them through Redmine's own models. Arguments: the user's login and password.
require "csv"
require "./config/environment"

ActiveRecord::Migration.verbose = false
ActiveRecord::Base.connection.migration_context.migrate
ActiveRecord::Base.descendants.each(&:reset_column_information)
Redmine::DefaultData::Loader.load("en")

login, password = ARGV
site = JSON.parse(File.read("#{__dir__}/site.json"))

ActiveRecord::Base.transaction do
  Setting.app_title = "Northway Parcels"
  Setting.welcome_text = "Projects and issues of the software teams."
  Setting.login_required = "1"
  Setting.notified_events = []
  %w[Testing Meeting].each { |name| TimeEntryActivity.create!(name: name) }
  User.find_by_login("admin").update!(password: SecureRandom.hex)

  people = site["people"].to_h do |key, name|
    first, last = name.split
    user = User.new(firstname: first, lastname: last, mail: "#{key}@northway.example", language: "en")
    user.login, user.password = key, password
    user.save!
    [key, user]
  end
  me = people[login]

  # What the account form sends untouched, so that saving it changes only what was edited.
  me.pref.safe_attributes = {
    "time_zone" => "", "comments_sorting" => "asc", "warn_on_leaving_unsaved" => "1", "no_self_notified" => "1",
    "history_default_tab" => "notes", "recently_used_projects" => "3", "auto_watch_on" => [""],
    "notify_about_high_priority_issues" => "0", "toolbar_language_options" => me.pref.toolbar_language_options
  }
  me.pref.my_page_layout
  me.pref.save!

  site["projects"].each do |name, about|
    project = Project.create!(name: name, identifier: name.parameterize, description: about["description"])
    about["members"].each do |role, keys|
      keys.each { |key| Member.create!(project: project, principal: people[key], roles: [Role.find_by!(name: role)]) }
    end
    about["categories"]&.each { |category| project.issue_categories.create!(name: category) }
    about["versions"]&.each { |version, due| project.versions.create!(name: version, effective_date: due) }
    about["news"]&.each { |title, text| project.news.create!(title: title, description: text, author: me) }
    about["wiki"]&.each do |title, text|
      WikiPage.new(wiki: project.reload.wiki, title: title).save_with_content(WikiContent.new(text: text, author: me))
    end
  end

  CSV.foreach("#{__dir__}/issues.csv", headers: true) do |row|
    project = Project.find_by!(name: row["project"])
    issue = Issue.create!(
      project: project, tracker: Tracker.find_by!(name: row["tracker"]), subject: row["subject"],
      description: row["description"], status: IssueStatus.find_by!(name: row["status"]),
      priority: IssuePriority.find_by!(name: row["priority"]), author: people[row["author"]],
      assigned_to: people[row["assignee"]], category: project.issue_categories.find_by(name: row["category"]),
      fixed_version: project.versions.find_by(name: row["version"]), done_ratio: row["done"]
    )
    opened = (2 * (60 - issue.id)).days.ago
    issue.update_columns(created_on: opened, updated_on: opened + 1.day, closed_on: issue.closed_on && opened + 1.day)
  end
  Version.find_by!(name: "3.1").update!(status: "closed")

  site["notes"].each do |id, key, text|
    issue = Issue.find(id)
    Journal.create!(journalized: issue, user: people[key], notes: text, created_on: issue.updated_on)
  end
  site["time"].each_with_index do |(id, key, hours, activity, comments), n|
    TimeEntry.create!(
      issue: Issue.find(id), user: people[key], author: people[key], hours: hours, comments: comments,
      activity: TimeEntryActivity.find_by!(name: activity), spent_on: Date.today - 20 + n
    )
  end
  Watcher.delete_all
  site["watched"].each { |id| Issue.find(id).add_watcher(me) }
end
