"""Fill a new site through the app's own models.

Runs in the app's environment; the data comes as JSON on stdin.
"""

import json
import sys
from datetime import UTC, date, datetime, timedelta
from itertools import cycle

import django

django.setup()

from django_scopes import scope, scopes_disabled  # noqa: E402
from pretalx.common.models.settings import GlobalSettings  # noqa: E402
from pretalx.event.models import Event, Organiser  # noqa: E402
from pretalx.person.models import SpeakerProfile, User  # noqa: E402

data = json.load(sys.stdin)
first_day = date(data["year"], 10, 14)
GlobalSettings().settings.update_check_enabled = False
GlobalSettings().settings.update_check_ack = True

with scopes_disabled():
    me = User.objects.create_user(
        email=data["user"], password=data["password"], name="Maja Eriksen"
    )
    reviewers = [
        User.objects.create_user(email=f"{name.lower()}@harbour.example", name=name)
        for name in ("Theo", "Zainab")
    ]
    organiser = Organiser.objects.create(name="Harbour Tech Society", slug="harbour-tech")
    rights = {"all_events": True, "can_change_submissions": True, "can_change_event_settings": True}
    organiser.teams.create(name="Programme committee", **rights).members.add(me)
    organiser.teams.create(name="Reviewers", all_events=True, is_reviewer=True).members.add(
        *reviewers
    )
    board = organiser.teams.create(
        name="Board", can_change_teams=True, can_create_events=True, **rights
    )
    board.members.add(reviewers[0])
    dates = {"date_from": first_day, "date_to": first_day + timedelta(days=1)}
    event = Event.objects.create(
        name="HarbourConf",
        slug="harbourconf",
        organiser=organiser,
        is_public=True,
        email="team@harbour.example",
        **dates,
    )

with scope(event=event):
    event.build_initial_data()
    event.cfp.headline = "Speak at HarbourConf"
    event.cfp.deadline = datetime(first_day.year, 6, 30, 22, tzinfo=UTC)
    event.cfp.save()
    types = {"Talk": event.cfp.default_type}
    for name, minutes in (("Keynote", 50), ("Workshop", 90), ("Lightning talk", 10)):
        types[name] = event.submission_types.create(name=name, default_duration=minutes)
    colours = {"Web": "#2185d0", "Data": "#21ba45", "Operations": "#f2711c", "Community": "#a333c8"}
    tracks = {
        name: event.tracks.create(name=name, color=colour) for name, colour in colours.items()
    }
    tags = {name: event.tags.create(tag=name, color="#555555") for name in data["tags"]}
    for position, (name, seats) in enumerate(data["rooms"].items()):
        event.rooms.create(name=name, capacity=seats, position=position)
    speakers = {}
    for name, email in data["speakers"].items():
        speakers[name] = User.objects.create_user(email=email, name=name)
        biography = f"{name} builds software and likes to talk about it."
        SpeakerProfile.objects.create(user=speakers[name], event=event, biography=biography)
    scores = cycle(event.score_categories.first().scores.all())
    for row in data["proposals"]:
        proposal = event.submissions.create(
            code=row["code"],
            title=row["title"],
            abstract=f"{row['title']}, with examples from real projects.",
            submission_type=types[row["type"]],
            track=tracks[row["track"]],
            state=row["state"],
        )
        proposal.speakers.add(speakers[row["speaker"]])
        proposal.tags.add(*(tags[name] for name in row["tags"].split(";") if name))
        proposal.update_talk_slots()
        proposal.log_action("pretalx.submission.create", person=speakers[row["speaker"]])
        for reviewer in reviewers:
            review = proposal.reviews.create(
                user=reviewer, text="A good fit for the track, if the scope is kept small."
            )
            review.scores.add(next(scores))
            review.save()
