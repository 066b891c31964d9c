// The papers that students write on.

#import "content.typ": *
#show: styled.with(10.5pt)

#let said = data.wording
#let box-stroke = 0.5pt + luma(25%)

#let blank(label, filled) = (
  label + ":",
  box(width: 100%, stroke: (bottom: 0.5pt), outset: (bottom: 0.35em), filled + sym.zws),
)

#let front(paper) = block(sticky: true, width: 100%, below: 1.6em, {
  align(center, {
    if data.course != "" { block(below: 1em, text(1.1em, smallcaps(data.course))) }
    block(below: 1.1em, text(1.6em, weight: "semibold", data.title))
    paper.facts.join(h(0.7em) + sym.dot.c + h(0.7em))
  })
  v(0.9em)
  grid(
    columns: (auto, 2fr, auto, 1fr),
    column-gutter: (0.6em, 1.6em, 0.6em),
    align: bottom,
    ..blank(said.name, paper.name),
    ..blank(said.student_id, paper.student_id),
  )
  v(0.5em)
  blocks(data.instructions)
  if paper.gaps != none { par(paper.gaps) }
  if paper.has_choices { par(said.choosing) }
})

#let boxes(part) = {
  let (rows, columns) = part.grid
  let caption(spans) = grid.cell(stroke: none, inset: 0.4em, text(0.9em, words(spans)))
  let named = part.rows != ()
  let cell = if part.kind == "shape" { [(#h(1fr))] } else { [] }
  let width = if part.kind == "shape" { 30mm } else { part.width * 1mm }
  grid(
    columns: if named { (auto,) } + (width,) * columns,
    rows: if part.columns != () { (auto,) } + (7.5mm,) * rows,
    align: (x, _) => horizon + if named and x == 0 { right } else { center },
    stroke: box-stroke,
    inset: (x: 0.4em),
    ..if part.columns != () { if named { (caption(()),) } + part.columns.map(caption) },
    ..for row in range(rows) { if named { (caption(part.rows.at(row)),) } + (cell,) * columns },
  )
}

#let letter(part) = if part.letter != "" { "(" + part.letter + ")" }

#let is-large(part) = part.grid.first() > 16 or part.grid.last() > 4

// Boxes that are named by a symbol, several to a line.
#let symbolic(parts) = flowing(gap: 1.7em, parts.map(part => {
  let name = [#letter(part) #words(part.label) #if part.symbol [=]]
  let body = grid(columns: 2, column-gutter: 0.5em, align: horizon, name, boxes(part))
  box(baseline: horizon, if is-large(part) { fitted(body) } else { body })
}))

// Boxes that are named in words, with dots that lead the eye to them.
#let worded(parts) = {
  let dots = box(width: 1fr, inset: (left: 0.4em), repeat(gap: 0.35em, text(fill: faint)[.]))
  let line(part) = grid.cell(breakable: false, grid(
    columns: (if part.letter == "" { 0pt } else { 2em }, 1fr, 0.5em, auto),
    align: horizon,
    letter(part),
    words(part.label) + dots,
    [],
    if is-large(part) { fitted(boxes(part), width: 0.6 * line-width) } else { boxes(part) },
  ))
  let paired = parts.len() > 1 and parts.all(part => not part.long and part.grid.last() == 1)
  grid(columns: (1fr,) * if paired { 2 } else { 1 }, column-gutter: 2em, row-gutter: 0.8em, ..parts.map(line))
}

#let options(part) = {
  let outline = if part.kind == "choice" { circle.with(radius: 0.62em) } else { square.with(size: 1.2em) }
  let mark(name) = outline(stroke: box-stroke, place(center + horizon, text(0.75em, name)))
  let option((name, spans)) = (move(dy: -0.28em, box(height: 0.7em, mark(name))), phrase(spans))
  let cells = part.options.map(option).flatten()
  if part.short {
    grid(columns: cells.len(), column-gutter: (0.45em, 1.5em) * part.options.len(), ..cells)
  } else {
    grid(columns: 2, column-gutter: 0.6em, row-gutter: 1em, ..cells)
  }
}

#let choice(part) = block(breakable: false, width: 100%, spacing: 1.4em, {
  let indent = if part.letter == "" { 0pt } else { 2em }
  if part.kind == "choices" { par(emph(said.ticking)) }
  if part.label == () { options(part) } else if part.beside {
    grid(columns: (indent, 1fr, 1.5em, auto), letter(part), words(part.label), [], options(part))
  } else {
    grid(columns: (indent, 1fr), row-gutter: 1em, letter(part), words(part.label), [], options(part))
  }
})

#let written(part) = block(breakable: false, width: 100%, spacing: 1.4em, {
  par([#letter(part) #words(part.label) #h(1fr) #text(0.9em, words(part.names))])
  rect(width: 100%, height: 18mm, stroke: box-stroke)
})

#let answers(runs) = for parts in runs {
  if "grid" not in parts.first() {
    for part in parts { if part.kind == "formula" { written(part) } else { choice(part) } }
  } else {
    block(spacing: 1.4em, if parts.all(part => part.brief) { symbolic(parts) } else { worded(parts) })
  }
}

// Whether a block surely leaves room on its page for the boxes.
#let is-small(it) = if it.kind == "code" { it.source.split("\n").len() < 20 } else if it.kind == "table" {
  it.cells.len() < 12 * it.numeric.len()
} else if it.kind == "values" {
  it.items.map(group => group.values.map(value => value.rows.len())).flatten().sum(default: 0) < 20
} else { it.kind != "grids" and json.encode(it, pretty: false).len() < 1500 }

#let question(it) = {
  block(sticky: true, above: 2em, below: 1.1em, width: 100%, stroke: (top: 0.6pt), inset: (top: 0.7em), {
    text(1.1em, weight: "semibold", it.heading)
    if it.title != none { h(1em) + text(1.1em, words(it.title)) }
    h(1fr)
    [\[#it.points\]]
  })
  // Where a question fills a page, its end goes over with its boxes, so that they never stand alone.
  let held = if it.blocks != () and is-small(it.blocks.last()) { 1 } else { 0 }
  // So does the sentence that introduces that end.
  let ending = it.blocks.rev().slice(0, calc.min(3, it.blocks.len()))
  let sentence = ending.position(each => each.kind == "text")
  if sentence != none and ending.slice(0, sentence + 1).all(is-small) { held = sentence + 1 }
  blocks(it.blocks.slice(0, it.blocks.len() - held), sticky: true)
  block(breakable: it.tall, sticky: it.room > 0, width: 100%, {
    blocks(it.blocks.slice(it.blocks.len() - held), sticky: true)
    if it.advice != none { block(sticky: true, it.advice) }
    answers(it.answers)
  })
  if it.room > 0 {
    block(height: it.room * 1mm, breakable: false, text(0.85em, fill: faint, said.working))
    // What is left of the page goes to those questions that need room.
    v(it.room * 1fr)
  }
}

#let end(place) = label("end-" + str(place))
#let footers = data.papers.map(paper => paper.footer)

// One footer serves all papers, since Typst reuses a layout only under the very same styles.
#set page(footer: context {
  set text(0.85em, fill: faint)
  let place = counter("paper").get().first()
  let (number, last) = (counter(page).get().first(), counter(page).at(end(place)).first())
  let pages = if number > last { said.blank_page } else {
    said.page.replace("{page}", str(number)).replace("{pages}", str(last))
  }
  grid(columns: (1fr, auto), column-gutter: 1em, footers.at(place), pages)
})

#for (place, paper) in data.papers.enumerate() {
  counter("paper").update(place)
  counter(page).update(1)
  front(paper)
  for it in paper.questions { question(it) }
  [#metadata(none)#end(place)]
  // Printed on both sides, each paper still begins on a sheet of its own.
  pagebreak(to: if data.two_sided { "odd" }, weak: true)
}
