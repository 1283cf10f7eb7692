"""The routes that tell of the sites. Their docstrings are the OpenAPI document's."""

from fastapi import APIRouter

from trodden.api.library import site_maps
from trodden.core.frozen import Frozen
from trodden.core.graph import SiteMap
from trodden.service.calls import TheQueue

router = APIRouter(tags=["sites"])


class Setup(Frozen):
    origins: tuple[str, ...]
    workers: int
    queue: int


@router.get("/maps")
def list_maps(queue: TheQueue) -> list[SiteMap]:
    """The map of each site that has one."""
    return site_maps(home=queue.bounds.store.home)


@router.get("/setup")
async def get_setup(queue: TheQueue) -> Setup:
    """The sites that runs may open, and how many may run and be queued."""
    bounds = queue.bounds
    return Setup(origins=tuple(bounds.origins), workers=bounds.workers, queue=bounds.queue)
