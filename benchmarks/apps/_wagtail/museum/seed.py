"""Fills a migrated database with `content`."""

from datetime import timedelta
from io import BytesIO

import content
from django.contrib.auth.models import Group, Permission, User
from django.core.files.base import ContentFile
from django.core.files.images import ImageFile
from django.utils import timezone
from PIL import Image as Picture
from wagtail.contrib.forms.models import FormSubmission
from wagtail.contrib.redirects.models import Redirect
from wagtail.documents.models import Document
from wagtail.images.models import Image
from wagtail.models import GroupCollectionPermission, GroupPagePermission, Page, Site
from wagtail.users.models import UserProfile

from museum import models

FORMS = {
    "Contact us": {"Name": "singleline", "Email": "email", "Message": "multiline"},
    "Newsletter sign-up": {"Email": "email"},
}
VISITORS = content.listed(
    "Jo Marsh; Colin Webb; Amira Said; Pat Dunne; Lucy Tran; Rob Ingram; Eva Novak; Will Frost"
)
QUESTIONS = ("Can I bring my dog?", "I left a scarf in the cafe.", "Do you take coach parties?")


def seed():
    users = seed_users()
    pages = seed_pages(users)
    for path, title in content.REDIRECTS.items():
        Redirect.add_redirect(path, pages[title])
    for n in range(24):
        name = VISITORS[n % 8]
        email = f"{content.slug(name)}@example.org"
        FormSubmission.objects.create(
            page=pages["Contact us"],
            form_data={"name": name, "email": email, "message": QUESTIONS[n % 3]},
        )
        if n < 8:
            FormSubmission.objects.create(
                page=pages["Newsletter sign-up"], form_data={"email": email}
            )
    for title in content.DOCUMENTS:
        Document.objects.create(
            title=title, file=ContentFile(drawn("PDF", 0).read(), f"{content.slug(title)}.pdf")
        )
    for n, title in enumerate(content.IMAGES):
        Image.objects.create(
            title=title, file=ImageFile(drawn("PNG", n), f"{content.slug(title)}.png")
        )
    models.ContactDetails.objects.create(**content.CONTACT)


def drawn(kind, shade):
    file = BytesIO()
    Picture.new("RGB", (320, 200), (30 * shade, 110, 160)).save(file, kind)
    file.seek(0)
    return file


def seed_users():
    """The web team has a moderator's rights, and manages snippets, redirects and users.

    It cannot delete a user.
    """
    team = Group.objects.create(name="Web team")
    for model in (GroupPagePermission, GroupCollectionPermission):
        for grant in model.objects.filter(group__name="Moderators"):
            grant.pk, grant.group = None, team
            grant.save()
    rights = (
        r"^(access_admin|(add|change)_user|change_contactdetails|\w+_(staffmember|venue|redirect))$"
    )
    team.permissions.set(Permission.objects.filter(codename__regex=rights))
    users = {}
    for name, job in content.STAFF.items():
        login, (first, last) = name.lower().replace(" ", "."), name.split()
        email, password = (
            f"{login}@saltmarsh.example",
            content.PASSWORD if login == content.USER else None,
        )
        users[name] = User.objects.create_user(
            login, email, password, first_name=first, last_name=last
        )
        users[name].groups.add(Group.objects.get(name=content.GROUPS[name]))
        UserProfile.get_for_user(users[name])
        models.StaffMember.objects.create(name=name, job_title=job, email=email)
    User.objects.exclude(username=content.USER).update(password="!")  # no one else can sign in
    return users


def seed_pages(users):
    home = Page.get_first_root_node().add_child(
        instance=models.HomePage(title="Home", slug="museum")
    )
    home.save_revision().publish()
    Site.objects.update(
        root_page=home, hostname="127.0.0.1", port=8939, site_name="Saltmarsh Maritime Museum"
    )
    Site.clear_site_root_paths_cache()
    Page.objects.get(slug="home").delete()
    venues = {name: models.Venue.objects.create(name=name) for name in content.VENUES}
    pages = {"Home": home}
    for n, (title, values) in enumerate(content.PAGES.items()):
        values = values | {"body": f"<p>{values['body']}</p>"}
        model, parent = getattr(models, values.pop("kind")), pages[values.pop("parent")]
        if "author" in values:
            values["author"] = models.StaffMember.objects.get(name=values["author"])
        if "venue" in values:
            values["venue"] = venues[values["venue"]]
        owner = list(users.values())[n % 9]
        page = model(title=title, slug=content.slug(title), live=False, owner=owner, **values)
        if title in FORMS:
            page.form_fields = [
                models.FormField(label=label, field_type=kind)
                for label, kind in FORMS[title].items()
            ]
        pages[title] = parent.add_child(instance=page)
        assert page.pk == content.IDS[title]
        revision = page.save_revision(user=owner, log_action=True)
        if title not in content.DRAFTS:
            revision.publish(user=owner, skip_permission_checks=True)
        edited = timezone.now() - timedelta(days=3 * (len(content.PAGES) - n))
        page.revisions.update(created_at=edited)
        Page.objects.filter(pk=page.pk).update(latest_revision_created_at=edited)
    for title, name in content.LOCKS.items():
        Page.objects.filter(title=title).update(
            locked=True, locked_by=users[name], locked_at=timezone.now()
        )
    return pages
