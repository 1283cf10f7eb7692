"""The routes that read what is stored. Their docstrings are the OpenAPI document's."""

from typing import Annotated

from fastapi import APIRouter, Depends

from trodden.api.library import site_maps
from trodden.compiler.program import with_program
from trodden.core.frozen import Frozen
from trodden.core.graph import SiteMap
from trodden.core.tasklet import Parameter, Tasklet
from trodden.service.calls import Limit, Offset, TheBoard
from trodden.service.refusal import Refusal, documented
from trodden.store.journal import Journal, LoggedWrite
from trodden.store.library import Library

router = APIRouter(tags=["stored"])


class Listed(Frozen):
    id: str
    sentence: str
    url: str
    parameters: tuple[Parameter, ...]
    revision: int
    pinned: bool
    writes: bool
    draft: bool
    description: str  # its program


class Setup(Frozen):
    origins: tuple[str, ...]
    workers: int
    queue: int


def _tasklet(tasklet: str, board: TheBoard) -> Tasklet:
    if (found := Library(board.bounds.store).find(tasklet)) is None:
        raise Refusal(404, "There is no such tasklet.")
    return with_program(found)


TheTasklet = Annotated[Tasklet, Depends(_tasklet)]


def _listed(tasklet: Tasklet) -> Listed:
    shown = tasklet.model_dump(include=set(Listed.model_fields))
    return Listed(**shown, writes=tasklet.writes, description=with_program(tasklet).code)


@router.get("/tasklets")
def list_tasklets(board: TheBoard, limit: Limit = 1000, offset: Offset = 0) -> list[Listed]:
    """The last used first."""
    return [_listed(each) for each in Library(board.bounds.store).all(limit, offset)]


@router.get("/tasklets/{tasklet}", responses=documented(404))
def get_tasklet(found: TheTasklet) -> Listed:
    return _listed(found)


@router.get("/log")
def list_writes(board: TheBoard, limit: Limit = 100, offset: Offset = 0) -> list[LoggedWrite]:
    """Each write that was sent from this home, with the old values. The newest first."""
    return Journal(board.bounds.store).entries(limit, offset)[::-1]


@router.get("/maps")
def list_maps(board: TheBoard) -> list[SiteMap]:
    """The map of each site that has one."""
    return site_maps(home=board.bounds.store.home)


@router.get("/setup")
async def get_setup(board: TheBoard) -> Setup:
    """The sites that runs may open, and how many may run and be queued."""
    return Setup(
        origins=tuple(board.bounds.origins), workers=board.bounds.workers, queue=board.bounds.queue
    )
