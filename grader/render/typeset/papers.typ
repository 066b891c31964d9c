// The papers that students write on.

#import "content.typ": *
#show: styled.with(10.5pt)

#let said = data.wording
#let box-stroke = 0.5pt + luma(25%)

#let blank(label, filled, width) = {
  label + ":" + h(0.6em)
  box(width: width, baseline: bottom, stroke: (bottom: 0.5pt), outset: (bottom: 0.35em), filled + sym.zws)
}

#let front(paper) = block(sticky: true, width: 100%, below: 1.6em, {
  align(center, {
    if data.course != "" { whole(below: 1em, text(1.1em, smallcaps(data.course))) }
    whole(below: 1.1em, text(1.6em, weight: "semibold", data.title))
    paper.facts.join(h(0.7em) + sym.dot.c + h(0.7em))
  })
  v(0.9em)
  whole(blank(said.name, paper.name, 2fr) + h(1.6em) + blank(said.student_id, paper.student_id, 1fr))
  v(0.5em)
  blocks(data.instructions)
  if paper.gaps != none { whole(paper.gaps) }
  if paper.has_choices { whole(said.choosing) }
})

#let boxes(part) = {
  let (rows, columns) = part.grid
  let (width, height) = (part.width * 1mm, 7.5mm)
  let caption(spans, side, ..size) = box(..size, inset: 0.4em, align(side, text(0.9em, words(spans))))
  let inside = if part.kind == "shape" { align(horizon)[(#h(1fr))] }
  let cell = box(width: width, height: height, inset: (x: 0.4em), stroke: box-stroke, inside)
  let above = across(..part.columns.map(spans => align(horizon, caption(spans, center, width: width))))
  let before = stack(..part.rows.map(spans => align(right, caption(spans, horizon, height: height))))
  across(align(bottom, before), stack(above, ..(across(..(cell,) * columns),) * rows))
}

#let is-large(part) = part.grid.first() > 16 or part.grid.last() > 4 or part.rows != ()

// Boxes that are named by a symbol, several to a line.
#let symbolic(parts) = flowing(gap: 1.7em, parts.map(part => {
  let name = [#part.letter #named(part) #if part.symbol [=]]
  let body = across(spacing: 0.5em, align(horizon, name), box(boxes(part)))
  middle-cell(if is-large(part) { fitted(body) } else { body })
}))

#let dots = box(width: 1fr, inset: (left: 0.4em), line(
  length: 100%,
  stroke: (paint: faint, thickness: 1pt, cap: "round", dash: (0pt, 6pt)),
))

#let indent(part) = if part.letter == none { 0pt } else { 2em }

// Boxes that are named in words, with dots that lead the eye to them.
#let worded(parts) = {
  let row(part) = middle-cell(width: 1fr, {
    middle-cell(width: indent(part), part.letter)
    middle-cell(width: 1fr, named(part) + dots)
    h(0.5em)
    middle-cell(if is-large(part) { fitted(boxes(part), width: 0.6 * line-width) } else { boxes(part) })
  })
  let paired = parts.len() > 1 and parts.all(part => not part.long and part.grid.last() == 1)
  for pair in parts.chunks(if paired { 2 } else { 1 }) {
    whole(spacing: 0.8em, row(pair.first()) + if paired { h(2em) + pair.slice(1).map(row).sum(default: h(1fr)) })
  }
}

#let options(part) = {
  let outline = if part.kind == "choice" { (width: 1.24em, height: 1.24em, radius: 50%) } else {
    (width: 1.2em, height: 1.2em)
  }
  let mark(name) = box(width: 1.24em, height: 0.7em, baseline: bottom, move(dy: -0.28em, {
    box(..outline, stroke: box-stroke, align(center + horizon, text(0.75em, name)))
  }))
  if part.short {
    let option((name, spans)) = box(mark(name) + h(0.45em) + words(spans))
    flowing(part.options.map(option), gap: 1.5em)
  } else {
    for (name, spans) in part.options {
      whole(spacing: 1em, top-cell(mark(name)) + h(0.6em) + top-cell(width: 1fr, phrase(spans)))
    }
  }
}

#let choice(part) = whole(spacing: 1.4em, {
  if part.kind == "choices" { whole(italic(said.ticking)) }
  let label = top-cell(width: indent(part), part.letter) + top-cell(width: 1fr, named(part))
  if part.label == () { options(part) } else if part.beside { label + h(1.5em) + top-cell(options(part)) } else {
    whole(below: 1em, label)
    whole(inset: (left: indent(part)), options(part))
  }
})

#let written(part) = whole(spacing: 1.4em, {
  whole[#part.letter #named(part) #h(1fr) #text(0.9em, words(part.names))]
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
  whole(sticky: true, above: 2em, below: 1.1em, stroke: (top: 0.6pt), inset: (top: 0.7em), {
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
    if it.advice != none { whole(sticky: true, it.advice) }
    answers(it.answers)
  })
  if it.room > 0 {
    block(height: it.room * 1mm, breakable: false, text(0.85em, fill: faint, said.working))
    // What is left of the page goes to those questions that need room.
    v(it.room * 1fr)
  }
}

#let end(place) = label("end-" + str(place))
#let footers = papers.map(paper => paper.footer)

// One footer serves all papers, since Typst reuses a layout only under the very same styles.
#set page(footer: context {
  set text(0.85em, fill: faint)
  let place = counter("paper").get().first()
  let (number, last) = (counter(page).get().first(), counter(page).at(end(place)).first())
  let pages = if number > last { said.blank_page } else {
    said.page.replace("{page}", str(number)).replace("{pages}", str(last))
  }
  top-cell(width: 1fr, footers.at(place)) + h(1em) + top-cell(pages)
})

#for (place, paper) in papers.enumerate() {
  counter("paper").update(place)
  counter(page).update(1)
  front(paper)
  for it in paper.questions { question(it) }
  [#metadata(none)#end(place)]
  // Printed on both sides, each paper still begins on a sheet of its own.
  pagebreak(to: if data.two_sided { "odd" }, weak: true)
}
