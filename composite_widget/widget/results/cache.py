"""The reply cache's size, and emptying it."""

from composite_widget.judging.cache import CacheInfo, cache_info, clear_cache
from composite_widget.report import numbers
from composite_widget.widget.area import Area, Json, slow_request


class CacheArea(Area):
    name = "cache"

    @slow_request
    def size(self) -> Json:
        return _shown(cache_info())

    @slow_request
    def clear(self) -> Json:
        clear_cache()
        return _shown(cache_info())


def _shown(info: CacheInfo) -> Json:
    replies = numbers.count(info.replies, "reply", "replies")
    size = f"{info.bytes / 1e6:,.1f} MB" if info.bytes >= 1e6 else f"{info.bytes / 1e3:.0f} kB"
    return {"replies": info.replies, "size": f"{replies}, {size}"}
