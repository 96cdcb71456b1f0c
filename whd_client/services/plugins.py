"""The HAC itself: which plugins run, and how they are mixed."""

import math
from dataclasses import asdict
from typing import Any

from townsfolk.protocols.language.words import fold
from townsfolk.protocols.serving import Handler, Job
from townsfolk.whd_client.animation import Mix
from townsfolk.whd_client.animation.skeleton import REGIONS
from townsfolk.whd_client.company import Company
from townsfolk.whd_client.pursuits import Outcome
from townsfolk.whd_client.settings import MIX_FIELDS, changed_mix, plugin_fields, read_settings
from townsfolk.whd_client.spelling import unknown

# Fields in which the built-in plugins remember, and which nobody would want to set.
_MEMORY = ("asked", "attention", "legs", "out_at", "walk")


class Plugins:
    def __init__(self, company: Company) -> None:
        self._company = company
        self.handlers: dict[str, Handler] = {
            "list_plugins": self._list,
            "start_plugin": self._start,
            "stop_plugin": self._stop,
            "mix_plugin": self._mix,
        }

    def _list(self, _: Job, name: str) -> Outcome:
        active = self._company.people[name].hac.active
        running = sorted(active.items(), key=lambda item: -item[1].priority)
        kinds = dict(sorted(self._company.plugins.kinds.items()))
        lines = [f"{plugin}: {_in_words(mix)}" for plugin, mix in running]
        lines += [f"On offer: {', '.join(kinds)}.", *self._company.plugins.problems]
        return "\n".join(lines), {
            "name": name,
            "plugins": [{"name": plugin} | asdict(mix) for plugin, mix in running],
            "available": {
                plugin: [f for f in kind.__struct_fields__ if f not in _MEMORY]
                for plugin, kind in kinds.items()
            },
            "regions": ["lower_body", *REGIONS],
        }

    async def _start(self, job: Job, name: str, words: Any, text: Any) -> Outcome:
        catalogue = self._company.plugins
        kind = catalogue.kinds[_among(words, "plugin", sorted(catalogue.kinds))]
        settings = read_settings(str(text))
        mixing = {
            k: v for k, v in settings.items() if k in MIX_FIELDS and k not in kind.__struct_fields__
        }
        fields = plugin_fields(kind, {k: v for k, v in settings.items() if k not in mixing})
        plugin = catalogue.make(kind.name, fields)
        await self._company.perform(job, name, plugin, changed_mix(kind.mix, mixing))
        verb = "is running" if plugin.duration() == math.inf else "has run"
        return f"The plugin {kind.name} {verb} for {name}.", {"name": name, "plugin": kind.name}

    async def _stop(self, job: Job, name: str, words: Any) -> Outcome:
        company, person = self._company, await self._company.performer(name)
        plugin = _among(words, f"plugin running for {name} called", list(person.hac.active))
        company.acts.dismiss(person, plugin)
        await company.acts.gone(job, person, plugin)
        return f"The plugin {plugin} of {name} has stopped.", {"name": name, "plugin": plugin}

    async def _mix(self, job: Job, name: str, words: Any, text: Any) -> Outcome:
        person = await self._company.performer(name)
        plugin = _among(words, f"plugin running for {name} called", list(person.hac.active))
        mix = changed_mix(person.hac.active[plugin], read_settings(str(text)))
        person.hac.remix(plugin, mix)
        await self._company.acts.settle(job, person, plugin)
        facts = {"name": name, "plugin": plugin} | asdict(mix)
        return f"The plugin {plugin} of {name} has {_in_words(mix)}.", facts


def _among(words: Any, what: str, names: list[str]) -> str:
    for name in names:
        if fold(name) == fold(str(words)):
            return name
    raise unknown(what, str(words), names)


def _in_words(mix: Mix) -> str:
    parts = [f"weight {mix.weight:g}", f"priority {mix.priority}"]
    parts += [f"mask {'+'.join(mix.mask)}"] * bool(mix.mask) + ["exclusive control"] * mix.exclusive
    return ", ".join(parts)
