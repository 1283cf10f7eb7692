"""What the museum's site holds at the start. Read by the seed and by the tasks."""

import re
from datetime import date, timedelta

USER, PASSWORD = "hannah.price", "Capstan-Gull-48"


def slug(title: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", title.lower().replace("'", "")).strip("-")


def listed(text: str) -> list[str]:
    return [" ".join(item.split()) for item in text.split(";")]


STAFF = dict(
    item.split(": ")
    for item in listed(
        "\n"
        "    Hannah Price: Digital Manager; Owen Bradshaw: Director; Priya Nair: Curator; "
        "Priya Naidu: Learning Officer;\n"
        "    Tom Reid: Visitor Services Manager; Tom Reed: Boatbuilder; Alice Fenwick: Archivist; "
        "Marcus Bell: Marketing Officer;\n"
        "    Sofia Costa: Conservator; Daniel Okafor: Finance Manager; Grace Lin: "
        "Volunteer Coordinator; Ewan Murray: Technician;\n"
        "    Leila Haddad: Fundraising Officer; Ben Carter: Shop Supervisor; Chloe Carter: "
        "Cafe Manager; Isaac Moss: Registrar;\n"
        "    Nora Quinn: Events Assistant; Felix Adler: Designer; Ruth Ellison: Librarian; "
        "Samir Khan: Facilities Manager;\n"
        "    Megan Doyle: Outreach Officer; Victor Hale: Harbour Guide; Yasmin Walsh: "
        "Assistant Curator; Zoe Whitaker: Intern"
    )
)
GROUPS = dict.fromkeys(STAFF, "Editors") | {
    "Hannah Price": "Web team",
    "Owen Bradshaw": "Moderators",
    "Priya Nair": "Moderators",
}

SECTIONS = {
    "Visit": listed(
        "Opening hours; Ticket prices; Getting here; Accessibility; Cafe and shop; "
        "Group visits; School visits"
    ),
    "Learn": listed("Teacher resources; Family trails; Research library; Adult courses"),
    "About us": listed(
        "Our history; Trustees; Work with us; Volunteering; Venue hire; Accessibility statement; "
        "Privacy policy"
    ),
    "Support us": listed("Membership; Donate; Corporate partners"),
}
EVENTS = listed(
    "\n"
    "    Knot Tying for Beginners; Knot Tying for Families; Harbour Walking Tour; "
    "Harbour Boat Tour; Sea Shanty Evening;\n"
    "    Model Boat Regatta; Curator's Talk: Whaling Logs; Curator's Talk: Ship Figureheads; "
    "Toddler Tuesday; Rock Pool Safari;\n"
    "    Lantern Making Workshop; Sail Making Workshop; Film Night: The Cruel Sea; Quiet Morning; "
    "Archive Open Day;\n"
    "    Sketching the Docks; Pirate Treasure Hunt; Navigating by the Stars; "
    "Members' Preview Evening; Seafood Supper;\n"
    "    Lifeboat Day; Museum Sleepover"
)
NEWS = listed(
    "\n"
    "    New director appointed; Roof repairs begin; Roof repairs completed; "
    "Lighthouse lens goes on display; Spring opening hours;\n"
    "    Volunteers wanted for the boatyard; Trawler Ellen Mary joins the fleet; "
    "Lottery grant for the archive; Meet our conservator;\n"
    "    Car park closed for resurfacing; Car park reopens; Record Easter crowds; "
    "Schools programme wins award; New cafe menu;\n"
    "    Logbooks now online; Photo competition opens; Photo competition winners; "
    "Storm damage update; Summer opening hours;\n"
    "    Ship's bell returns home; Oral history project launches; Remembering the 1953 flood; "
    "Figurehead restoration diary;\n"
    "    Apprentices launch their first boat; Lift out of service; Free entry for carers; "
    "Annual review published;\n"
    "    New trustees join the board; Herring girls exhibition opens; "
    "Herring girls exhibition extended; Audio guide in six languages;\n"
    "    Solar panels for the boat shed; Mystery painting identified; Half-term highlights; "
    "Autumn opening hours;\n"
    "    Donation of naval medals; Behind the scenes in the store; Membership prices frozen; "
    "Harbour festival line-up;\n"
    "    Thank you to our volunteers; Wreck survey results; Library closed for stocktaking; "
    "Christmas gifts in the shop;\n"
    "    Winter opening hours; Steam tug fires up again; Young curators club; "
    "Rare chart bought at auction; Visitor survey results;\n"
    "    Slipway appeal launched; Slipway appeal halfway there; Slipway appeal reaches its target; "
    "New gallery plans unveiled;\n"
    "    Wedding bookings open; Seal spotted in the dock; Our year in pictures"
)
DRAFTS = (
    "Slipway appeal reaches its target",
    "New gallery plans unveiled",
    "Wreck survey results",
    "Museum Sleepover",
)
LOCKS = {
    "Ticket prices": "Daniel Okafor",
    "Privacy policy": "Owen Bradshaw",
    "Trustees": "Owen Bradshaw",
}
VENUES = ("Boat Shed", "Main Gallery", "Quayside", "Lecture Room", "Learning Studio")


def standard(title: str, parent: str, kind: str = "StandardPage") -> dict:
    return {
        "kind": kind,
        "parent": parent,
        "body": f"{title} at Saltmarsh Maritime Museum. Ask at the front desk for more.",
    }


PAGES = {
    **{section: standard(section, "Home") for section in SECTIONS},
    "What's on": standard("What's on", "Home", "EventIndexPage"),
    "News": standard("News", "Home", "NewsIndexPage"),
    "Contact us": standard("Contact us", "Home", "FormPage"),
    "Newsletter sign-up": standard("Newsletter sign-up", "Home", "FormPage"),
    **{title: standard(title, section) for section, titles in SECTIONS.items() for title in titles},
    **{
        title: {
            "kind": "EventPage",
            "parent": "What's on",
            "date": date(2027, 3, 6) + timedelta(days=8 * n),
            "venue": VENUES[n % 5],
            "price": f"{4 + n * 3 % 11}.00",
            "body": f"Join us for {title}. Places are limited, so please book ahead.",
        }
        for n, title in enumerate(EVENTS)
    },
    **{
        title: {
            "kind": "NewsPage",
            "parent": "News",
            "date": date(2025, 1, 8) + timedelta(days=7 * n),
            "author": list(STAFF)[n * 7 % 12],
            "body": f"{title}. Contact the press office for details and pictures.",
        }
        for n, title in enumerate(NEWS)
    },
}
# after the root, Wagtail's welcome page and Home
IDS = {title: n for n, title in enumerate(PAGES, 4)}

DOCUMENTS = listed(
    "\n"
    "    Annual review 2022; Annual review 2023; Annual review 2024; Annual review 2025; "
    "Floor plan; Floor plan (large print);\n"
    "    Cafe menu summer; Cafe menu winter; School booking form; Group booking form; "
    "Risk assessment for schools; Venue hire brochure;\n"
    "    Venue hire price list 2024; Venue hire price list 2025; Volunteer handbook; "
    "Volunteer application form; Safeguarding policy;\n"
    "    Collections policy; Environmental policy; Family trail map; Gift Aid declaration; "
    "Membership leaflet; Press kit;\n"
    "    Job description - Technician; Board minutes March 2025; Board minutes June 2025"
)
IMAGES = listed(
    "Museum entrance; Boat shed interior; Lighthouse lens; Ellen Mary at sea; "
    "Figurehead; Cafe terrace"
)
REDIRECTS = {
    "/tickets": "Ticket prices",
    "/hours": "Opening hours",
    "/jobs": "Work with us",
    "/join": "Membership",
    "/join-in": "Volunteering",
    "/weddings": "Venue hire",
    "/teachers": "School visits",
    "/directions": "Getting here",
    **{f"/blog/{slug(title)}": title for title in NEWS[:48] if title not in DRAFTS},
}
CONTACT = {
    "phone": "01632 960214",
    "email": "hello@saltmarsh.example",
    "address": "1 Customs Quay, Saltmarsh",
}
