"""A museum's site, modelled as Wagtail's tutorial would."""

from datetime import date

from django.db import models
from modelcluster.fields import ParentalKey
from wagtail.contrib.forms.models import AbstractForm, AbstractFormField
from wagtail.contrib.forms.panels import FormSubmissionsPanel
from wagtail.contrib.settings.models import BaseGenericSetting, register_setting
from wagtail.fields import RichTextField
from wagtail.models import Page
from wagtail.search import index
from wagtail.snippets.models import register_snippet
from wagtail.snippets.views.snippets import SnippetViewSet


class StaffMember(index.Indexed, models.Model):
    name = models.CharField(max_length=100)
    job_title = models.CharField(max_length=100)
    email = models.EmailField(blank=True)

    search_fields = (index.SearchField("name"), index.AutocompleteField("name"))

    def __str__(self):
        return self.name


@register_snippet
class StaffMembers(SnippetViewSet):
    model = StaffMember
    list_display = ("name", "job_title")
    ordering = "name"


@register_snippet
class Venue(models.Model):
    name = models.CharField(max_length=100)

    def __str__(self):
        return self.name


@register_setting(icon="mail")
class ContactDetails(BaseGenericSetting):
    phone = models.CharField(max_length=30)
    email = models.EmailField()
    address = models.CharField(max_length=200)

    class Meta:
        verbose_name = "Contact details"


class TextPage(Page):
    body = RichTextField(blank=True)

    content_panels = (*Page.content_panels, "body")

    class Meta:
        abstract = True

    def get_template(self, request, *args, **kwargs):
        return "page.html"


class HomePage(TextPage):
    max_count = 1


class StandardPage(TextPage):
    pass


class NewsIndexPage(TextPage):
    max_count = 1
    subpage_types = ("NewsPage",)


class NewsPage(TextPage):
    date = models.DateField("Post date", default=date.today)
    author = models.ForeignKey(StaffMember, null=True, blank=True, on_delete=models.SET_NULL)

    content_panels = (*Page.content_panels, "date", "author", "body")
    parent_page_types = ("NewsIndexPage",)
    subpage_types = ()


class EventIndexPage(TextPage):
    max_count = 1
    subpage_types = ("EventPage",)


class EventPage(TextPage):
    date = models.DateField()
    venue = models.ForeignKey(Venue, null=True, blank=True, on_delete=models.SET_NULL)
    price = models.DecimalField("Ticket price (£)", max_digits=6, decimal_places=2)

    content_panels = (*Page.content_panels, "date", "venue", "price", "body")
    parent_page_types = ("EventIndexPage",)
    subpage_types = ()


class FormField(AbstractFormField):
    page = ParentalKey("FormPage", on_delete=models.CASCADE, related_name="form_fields")


class FormPage(AbstractForm):
    body = RichTextField(blank=True)

    content_panels = (*Page.content_panels, FormSubmissionsPanel(), "body", "form_fields")
    subpage_types = ()
    template = landing_page_template = "page.html"
