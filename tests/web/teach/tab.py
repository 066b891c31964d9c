"""A browser without scripts, which can only follow the links and send the forms that a page really has."""

import io
from urllib.parse import urljoin

import lxml.html
from werkzeug.datastructures import MultiDict


def words(element):
    return " ".join(element.text_content().split())


class Tab:
    def __init__(self, client, address):
        self.client = client
        self.open(address)

    def open(self, address):
        return self._arrive(self.client.get(address, follow_redirects=True))

    def follow(self, name):
        return self.open(urljoin(self.address, self._named("//main//a", name).get("href")))

    def fill(self, label, value):
        box = self.box(label)
        if box.get("type") == "file":
            self.files[box.name] = (io.BytesIO(value), "upload.csv")
        elif box.get("type") in ("checkbox", "radio"):
            for other in self.page.xpath("//input[@type='radio'][@name=$name]", name=box.name):
                other.checked = False
            box.checked = value
        else:
            box.value = value
        return self

    def press(self, name):
        button = self._named("//main//button[not(@disabled)]", name)
        [form] = button.iterancestors("form")
        fields = MultiDict(form.form_values())
        if button.get("name"):
            fields.add(button.get("name"), button.get("value"))
        fields.update(list(self.files.items()))
        address = urljoin(self.address, form.get("action", ""))
        if form.method == "GET":
            return self._arrive(self.client.get(address.partition("?")[0], query_string=fields))
        return self._arrive(self.client.post(address, data=fields, follow_redirects=True))

    def box(self, label):
        if found := self.page.xpath("//*[@name][@aria-label=$label]", label=label):
            return found[0]
        found = self._named("//label", label)
        return self.page.get_element_by_id(found.get("for")) if found.get("for") else found.find("input")

    def error(self, label):
        """The message that stands beside a box."""
        return words(self.page.get_element_by_id(self.box(label).get("id") + "-error"))

    def texts(self, path):
        return [words(element) for element in self.page.xpath(path)]

    @property
    def text(self):
        return self.texts("//main")[0]

    @property
    def rows(self):
        return [[words(cell) for cell in row] for row in self.page.xpath("//table[@class='data']/tbody/tr")]

    def _named(self, path, name):
        named = [(each.get("aria-label") or words(each), each) for each in self.page.xpath(path)]
        found = [each for text, each in named if text == name] or [e for t, e in named if t.startswith(name)]
        assert found, f"{name!r} is not among {[text for text, _each in named]}"
        return found[0]

    def _arrive(self, response):
        self.response, self.status, self.files = response, response.status_code, {}
        if response.mimetype == "text/html":
            self.address, self.page = response.request.full_path, lxml.html.fromstring(response.text)
        return self
