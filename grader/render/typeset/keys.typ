// The keys, for whoever marks the papers.

#import "content.typ": *
#show: styled.with(9pt)

// The key to a whole set has pages of its own. Those to single questions follow each other.
#let is-set = papers.first().questions.len() > 1
#let version = state("version")
#set page(footer: text(fill: faint, [#data.title #h(1em) #if is-set { context version.get() } #h(1fr) #bold(data.footer)]))

// Each column is one text, which is far quicker to lay out than a cell for each entry.
#let numbers(it) = {
  let ink = if it.mistaken { faint } else { black }
  let columns = it.columns.map(text.with(fill: ink, weight: if it.key { "bold" } else { "regular" }))
  let caption = box(text(0.85em, fill: ink, style: "italic", words(it.caption)))
  if it.rows == 1 and columns.len() == 1 { return box(caption + h(0.6em) + columns.first()) }
  let cell = align(right, {
    set par(leading: leading)
    stack(spacing: 0.6em, caption, across(spacing: 0.7em, ..columns))
  })
  if columns.len() > 6 or it.rows > 30 { fitted(cell, width: 0.75 * line-width) } else { box(cell) }
}

// With `sticky`, a question's parts stay on one page, under the name of their version.
#let part(it, indent, sticky) = {
  let label = [#it.letter #named(it)]
  let answer = if it.choice != none { bold(it.choice.first()) + h(0.7em) + words(it.choice.last()) } else {
    flowing(it.cells.map(numbers), gap: 2.2em, leading: 0.9em)
  }
  if it.note != none { answer += block(above: 0.7em, italic(it.note)) }
  let ruled = block.with(sticky: sticky, width: 100%, spacing: 0pt, inset: (y: 0.6em), stroke: (top: hairline))
  if it.cells.any(cell => cell.rows > 8) {
    ruled(grid(columns: (indent, 1fr), column-gutter: 1em, label, answer))
  } else {
    ruled(breakable: false, top-cell(width: indent, label) + h(1em) + top-cell(width: 1fr, answer))
  }
}

#let label-width(parts) = {
  if parts.all(it => it.long and it.choice != none) { return 75% }
  if parts.any(it => it.long) { return 30% }
  if parts.any(it => it.label.any(span => type(span) == str)) { 22% } else { 12% }
}

#let heading(it, side) = whole(sticky: true, above: 1.4em, below: 0.7em, {
  bold(it.heading)
  if it.title != none { h(1em) + words(it.title) }
  h(1fr)
  side
})

#if data.preface != none {
  align(center, block(below: 1.2em, text(1.7em, weight: "semibold", data.title)))
  align(center, text(1.3em, data.wording.keys))
  par(data.preface)
}

#for paper in papers {
  if is-set { version.update(paper.version) }
  let ruled = whole.with(stroke: (bottom: 0.8pt), inset: (bottom: 0.6em))
  ruled(sticky: true, above: 2.2em, below: 0pt, {
    text(1.3em, weight: "semibold", paper.version)
    h(1fr)
    text(1.1em, paper.student)
  })
  for it in paper.questions {
    if is-set { heading(it, [\[#it.points\]]) }
    let indent = label-width(it.parts)
    for (index, each) in it.parts.enumerate(start: 1) { part(each, indent, index < it.parts.len()) }
  }
  for it in paper.questions.filter(it => it.solution != none) {
    heading(it, italic(data.wording.solution))
    solution(it.solution)
  }
  if is-set { pagebreak(weak: true) }
}
