import io

import igraph
import networkx as nx
import pytest

from tests.io.formats.loading import get_error_message, load_file, load_rows

VERTICES = '*Vertices 3\n1 "A"\n2 "B"\n3 "C"\n'
NODES = '<node id="A"/><node id="B"/><node id="C"/>'
GML_NODES = 'node [ id 1 label "A" ] node [ id 2 label "B" ] node [ id 3 label "C" ]'
WEIGHT_KEY = '<key id="w" for="edge" attr.name="weight" attr.type="double">{}</key>'


def format_graphml(body, keys="", default="undirected", nodes=NODES):
    return (
        f'<graphml xmlns="http://graphml.graphdrawing.org/xmlns">{keys}'
        f'<graph edgedefault="{default}">{nodes}{body}</graph></graphml>'
    )


def format_edge(ends, attributes="", **data):
    children = "".join(f'<data key="{key}">{value}</data>' for key, value in data.items())
    return f'<edge source="{ends[0]}" target="{ends[1]}" {attributes}>{children}</edge>'


def load_edges(text):
    """Return the edges, as in "A>B:2 B>C:1" if they are directed, and "A-B" if not."""
    link = ">" if load_file(text).directed else "-"
    rows = [row for row in load_rows(text)[1:] if len(row) > 1]
    return " ".join(":".join([row[0] + link + row[1], *row[2:]]) for row in rows)


def list_names(text):
    return [row[0] for row in load_rows(text)[1:] if len(row) == 1]


@pytest.mark.parametrize("graph_class", [nx.MultiGraph, nx.MultiDiGraph])
@pytest.mark.parametrize("write_graph", [nx.write_graphml, nx.write_gml, nx.write_pajek])
def test_output_of_networkx_is_read(write_graph, graph_class):
    edges = [("R&B", 'a "b" \\n', 0.5), ("R&B", 'a "b" \\n', 0.5), ("R&B", "Zoë 鳥", 1e-05)]
    graph = graph_class()
    graph.add_weighted_edges_from(edges)
    graph.add_node("007")
    write_graph(graph, stream := io.BytesIO())
    headers, *rows = load_rows(stream.getvalue())
    assert [(*row[:2], float(row[headers.index("weight")])) for row in rows[:3]] == edges
    assert rows[3:] == [[name] for name in graph]
    assert load_file(stream.getvalue()).directed is graph.is_directed()


@pytest.mark.parametrize("name", ["graphml", "gml", "pajek"])
def test_output_of_igraph_is_read(tmp_path, name):
    graph = igraph.Graph([(0, 1), (1, 2)], directed=True, edge_attrs={"weight": [0.5, 2]})
    graph.vs["name"] = ["A&a", 'B "b"', "C"]
    graph.write(str(path := tmp_path / "graph"), name)
    assert load_edges(path.read_bytes()) == 'A&a>B "b":0.5 B "b">C:2'


@pytest.mark.parametrize(
    ("sections", "expected"),
    [
        ("*Arcs\n1 2\n*Edges\n", "A>B"),
        ("*Edges\n1 2\n*Arcs\n", "A-B"),
        ("*Edges\n1 2 4\n3 3\n*Arcs\n2 3\n", "A>B:4 B>A:4 C>C:1 B>C:1"),
        ("\n*edges\n1 2 c Red\n\n% comment\n2 3 .5 w 2\n", "A-B:1 B-C:.5"),
        ('*Arcs :1 "groom"\n1 2 nan\n1: 2 3 0,5\n', "A>B:NaN B>C:0,5"),
        ("*Edgeslist\n1 2 3\n2\n", "A-B A-C"),
        ("*Matrix\n0 2 0\n0 0.0 1\n0 0 0\n", "A>B:2 B>C:1"),
        ("*Arcs\n1 2\n*Partition sex\n*Vertices 3\n1\n1\n2\n", "A>B"),
    ],
)
def test_pajek_sections_are_read(sections, expected):
    assert load_edges("*Network x\n" + VERTICES + sections) == expected


@pytest.mark.parametrize(
    "attributes", ['for="edge" attr.type="double"', 'for="all"', 'attr.type="float"', 'for="edge"']
)
def test_graphml_key_needs_no_domain_or_type(attributes):
    text = format_graphml(format_edge("AB", w=0.25), f'<key id="w" attr.name="sri" {attributes}/>')
    assert load_rows(text)[:2] == [["source", "target", "sri"], ["A", "B", "0.25"]]


def test_graphml_keys_with_one_name_are_one_column():
    keys = WEIGHT_KEY + '<key id="v" for="edge" attr.name="weight" attr.type="long"/>'
    edges = format_edge("AB", w="nan") + format_edge("BC", v=2) + format_edge("AC")
    assert load_edges(format_graphml(edges, keys.format(""))) == "A-B:NaN B-C:2 A-C"
    default = "<default>7</default>"
    assert load_edges(format_graphml(edges, keys.format(default))) == "A-B:NaN B-C:2 A-C:7"
    assert "two values" in get_error_message(format_graphml(format_edge("AB", w=1, v=2), keys))


def test_edge_overrides_the_default_direction():
    assert load_edges(format_graphml(format_edge("AB", 'directed="true"'))) == "A>B"
    edges = format_edge("AB", 'directed="false"') + format_edge("BC")
    assert load_edges(format_graphml(edges, default="directed")) == "A>B B>A B>C"
    edges = "edge [ source 1 target 2 directed 0 ] edge [ source 2 target 3 ]"
    assert load_edges(f"graph [ {edges} {GML_NODES} directed 1 ]") == "A>B B>A B>C"


def test_graphml_is_decoded_as_it_declares():
    declaration, text = '<?xml version="1.0" encoding="{}"?>', format_graphml('<node id="Łuk"/>')
    for encoding in ("ISO-8859-2", "UTF-16"):
        assert list_names((declaration.format(encoding) + text).encode(encoding))[-1] == "Łuk"
    assert "not unheard text" in get_error_message(declaration.format("unheard") + text)


def test_node_with_an_empty_identifier_keeps_its_edges():
    text = format_graphml(format_edge(["", "10&#10;"]), nodes='<node id=""/><node id="10&#10;"/>')
    assert load_edges(text) == "(unnamed)-10"
    assert "empty identifier" in load_file(text).notes[0]


def test_node_without_a_label_does_not_rename_the_others():
    assert list_names(f"graph [ {GML_NODES} node [ id 4 ] ]") == ["A", "B", "C", "4"]
    assert list_names('*Vertices 3\n2 Bob 0.1 0.2\n3 "C\\"\n') == ["1", "Bob", "C\\"]
    nodes = '<node id="n0"><data key="id">1</data><data key="label">Ann</data></node>'
    nodes += '<node id="n1"><data key="id">2</data></node>'
    assert list_names(format_graphml("", nodes=nodes)) == ["Ann", "n1"]


def test_repeated_labels_are_not_merged():
    text = f'graph [ {GML_NODES} node [ id 4 label "A" ] ]'
    assert list_names(text) == ["1", "2", "3", "4"]
    assert "several have 'A'" in load_file(text).notes[0]
    assert "named 'A'" in get_error_message("*Vertices 2\n1 A\n2 A\n")


def test_gml_of_gephi_is_read():
    text = """# comment
        Creator "x" graph [ Creator "Gephi" node [ id Ann graphics [ x 1 ] ] node [ id b label "#" ]
        edge [ source Ann target b value 3.E-05 ] ]"""
    assert load_edges(text) == "Ann-#:3.E-05"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("*Vertices 5 3\n*Edges\n1 4\n", "two-mode"),
        (VERTICES + "*Arcs\n1: 1 2 1\n2: 2 3 1\n", "several relations"),
        (VERTICES + '*Arcs :1 "a"\n1 2\n*Edges :2 "b"\n2 3\n', "several relations"),
        (VERTICES + "*Arcs\n1 2\n*Network b\n" + VERTICES, "several networks"),
        (VERTICES + "*Arcs\n1 2 1 [1-4,7]\n", "temporal"),
        (VERTICES + "*Events\n", "*Events"),
        (VERTICES + "*Arcs\n1 4\n", "line 6: expected a vertex number from 1 to 3"),
        (VERTICES + "*Arcs\n1 2 3 1\n", "at most one value"),
        (VERTICES + "*Matrix\n0 1 0\n", "expected 9 values"),
        ("*Vertices 999999999999\n", "individuals exceed"),
        (format_graphml('<node id="D"><graph><node id="E"/></graph></node>'), "nested graphs"),
        (format_graphml('<hyperedge><endpoint node="A"/></hyperedge>'), "hyperedges"),
        (format_graphml("</graph><graph>"), "several graphs"),
        (format_graphml("")[:-9], "invalid GraphML"),
        ('<!DOCTYPE graphml [<!ENTITY a "b">]>' + format_graphml(""), "entities"),
        ("graph [ node [ id 1 graph [ ] ] ]", "nested graphs"),
        ("graph [ ] graph [ ]", "several graphs"),
        (f"graph [ {GML_NODES}\nedge [ source 1 target 9 ] ]", "line 2: no node has the id 9"),
        (f"graph [ {GML_NODES}", "no closing bracket"),
        ("graph [ node [id 1 type 0] node [id 2 type 1] edge [source 1 target 2] ]", "two-mode"),
    ],
)
def test_unsupported_or_invalid_graph_is_refused_by_name(text, expected):
    assert expected in get_error_message(text)


def test_attributes_are_not_allocated_for_every_node_or_edge():
    nodes = "".join(f"node [ id {i} k{i} 1 ]\n" for i in range(6000))
    assert load_file(f"graph [ {nodes} ]").grids[""].cells.shape == (2, 6001)
    edges = "".join(f"edge [ source 1 target 2 k{i} 1 ]\n" for i in range(6000))
    assert "nearly all" in get_error_message(f"graph [ {GML_NODES} {edges} ]")
