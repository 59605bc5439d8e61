"""As much of Dash's renderer as the page's server callbacks need: it fills in their arguments and applies answers."""

import json


def parsed(component):
    return json.loads(component) if component.startswith("{") else component


def name(spec):
    component = parsed(spec["id"])
    return f"{component if isinstance(component, str) else component['type']}.{spec['property']}"


class Renderer:
    """A subclass gives `get` and `post`. `values` holds properties, under names such as "analysis.data"."""

    def __init__(self):
        self.values, self.areas, self.received, self._callbacks = {}, {}, "", None

    @property
    def callbacks(self):
        if self._callbacks is None:
            declared = json.loads(self.get("_dash-dependencies").text)
            self._callbacks = [callback for callback in declared if not callback["clientside_function"]]
        return self._callbacks

    def controls(self):
        """The properties that lead to an edit or a command."""
        return sorted(name(own["inputs"][0]) for own in self.callbacks if "threshold.value@" in own["output"])

    def request(self, changed, values, key=None):
        """For the server callback that the property `changed` leads to. A keyed control goes by its type."""

        def filled(spec):
            component = parsed(spec["id"])
            component = component if isinstance(component, str) else component | {"key": key}
            value = component if spec["property"] == "id" else values.get(name(spec))
            return {"id": component, "property": spec["property"], "value": value}

        (callback,) = [own for own in self.callbacks if changed in map(name, own["inputs"])]
        targets = [part.rsplit(".", 1) for part in callback["output"].strip(".").split("...")]
        outputs = [{"id": target, "property": prop} for target, prop in targets]
        return {
            "output": callback["output"],
            "outputs": outputs if callback["output"].startswith("..") else outputs[0],
            "inputs": list(map(filled, callback["inputs"])),
            "state": list(map(filled, callback["state"])),
            "changedPropIds": [changed],
        }

    def use(self, changed, value=1, key=None):
        """Gives a control's property a value, as a user would."""
        return self.call(self.request(changed, self.values | {changed: value}, key))

    def draw(self, changed="look.data"):
        return self.call(self.request(changed, self.values))

    def call(self, request):
        response = self.post(request)
        assert response.status_code in (200, 204), response.text
        self.received += response.text
        answer = json.loads(response.text or "{}")
        for component, props in [*answer.get("response", {}).items(), *answer.get("sideUpdate", {}).items()]:
            for prop, value in props.items():
                self.values[f"{component}.{prop}"] = value
        self.areas |= {str(area): props for area, props in self.values.pop("changes.data", [])}
        return self
