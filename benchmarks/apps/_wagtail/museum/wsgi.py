from django.core.wsgi import get_wsgi_application
from django.urls import reverse

application = get_wsgi_application()
reverse("wagtailadmin_home")  # loads the admin before the port opens
