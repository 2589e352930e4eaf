from support.fixtures import check
from support.frameworks import check_changes

REACT = """
    //- parts.tsx
    import React, { forwardRef, memo } from "react"
    type Sized = { size?: number }
    export function Avatar(props: Sized & { url: string }) {}
    interface ButtonProps extends React.HTMLAttributes<Element> {
      tone: string
    }
    export const Button: React.FC<ButtonProps> = (props) => null
    export const Field = memo(forwardRef<Element, { label: string }>(() => null))
    export class Panel extends React.Component<{ open: boolean }> {}
    //- card.jsx
    export default function Card({ title, wide = false }) {}
    //- page.tsx
    import { Avatar, Button, Field, Panel } from "./parts"
    import Card from "./card"
    const a = <Avatar key="me" url="/me" size={4} /> //-> size=parts.tsx:2, url=parts.tsx:3
    const b = <Button tone="red" id="b" /> //-> tone=parts.tsx:5, id=external
    const c = <Field label="x" /> //-> label=parts.tsx:8
    const d = <Panel open /> //-> open=parts.tsx:9
    const e = <Card title="x" wide /> //-> title=card.jsx:1
"""

VUE = """
    //- line.ts
    export class Line { label() {} }
    export class Tag { label() {} }
    //- Row.vue
    <script setup lang="ts">
    withDefaults(defineProps<{
      maxSize: number
    }>(), {})
    </script>
    <template>{{ maxSize }}</template> //-> maxSize=Row.vue:3
    //- Old.vue
    <script>
    export default { props: ["tone", "wide"] }
    </script>
    //- List.vue
    <script setup lang="ts">
    import { ref } from "vue"
    import { Line } from "./line"
    import Row from "./Row.vue"
    import Old from "./Old.vue"
    const lines = ref<Line[]>([])
    function save() { return 1 }
    </script>
    <template>
      <p v-for="(line, i) in lines" @click="save()">
        {{ i < 2 ? line.label() : "" }} //-> line.ts:Line.label
      </p>
      <Row :max-size="2" #default="{ save }">{{ save }}</Row> //-> max-size=Row.vue:3
      <Old tone="red" wide /> //-> tone=Old.vue:2
    </template>
"""


def test_attributes_name_the_props_of_react_components():
    check(REACT)


def test_what_a_react_component_loses():
    check_changes(
        REACT,
        ("size?: => pixels?:", "removed page.tsx:3"),
        ("{ url: string } => {}", "removed page.tsx:3"),
        ("size?: number => a?: 1", "url: string => url: string, size: 1", ""),
        ("tone: string => colour: string", "removed page.tsx:4"),
        ("  tone: string\n => ", "[open-props] page.tsx:4"),
        ("{ title, => { heading,", "removed page.tsx:7"),
        (", wide = false => ", "[unchecked-prop] page.tsx:7"),
        ("wide = false => ...rest", "[unchecked-prop] page.tsx:7"),
    )


def test_vue_markup_has_scopes_refs_and_props():
    check(VUE.replace(" //-> max-size=Row.vue:3", ""))


def test_what_a_vue_component_loses():
    check_changes(
        VUE,
        ("maxSize => limit", "removed List.vue:13"),
        ("maxSize: number => maxSize: number\n  a?: 1", ""),
        (
            '["tone", "wide"] => { tone: {}, wide: {}, id: { required: true } }',
            "[not-passed] List.vue:14",
        ),
        ('["tone", "wide"] => { tone: { required: true }, wide: {}, id: {} }', ""),
        ("maxSize: number => limit: number", "removed List.vue:13 Row.vue:6"),
        (', "wide"] => ]', "[unchecked-prop] List.vue:14"),
        ("function save() { return 1 } => ", "removed List.vue:10"),
    )


def test_a_vue_component_has_the_members_that_vue_gives_it():
    check_changes(
        """
        //- Row.vue
        <script setup lang="ts">
        const size = 1
        </script>
        //- list.ts
        import Row from "./Row.vue"
        export function place(row: InstanceType<typeof Row>) { return 1 }
        """,
        ("return 1 => return row.$el", "[vue-instance] list.ts:2"),
    )


def test_another_component_s_field_is_no_use_of_a_removed_prop():
    check_changes(
        """
        //- Row.vue
        <script>
        export default { props: { title: String, wide: Boolean } }
        </script>
        //- Area.vue
        <script>
        export default { props: { field: Object } }
        </script>
        <template>{{ field.title }}</template>
        """,
        ("title: String,  => ", ""),
    )


def test_an_attribute_that_moves_to_another_tag():
    check_changes(
        """
        #- toggle.tsx
        export function Toggle(props: { wide?: boolean }) {}
        #- page.tsx
        import { Menu } from "ui";
        import { Toggle } from "./toggle";
        export const page = <Menu><Toggle wide /></Menu>;
        """,
        ("wide?: => hidden?:", "<Menu><Toggle wide /> => <Menu wide><Toggle hidden />", ""),
    )


def test_a_vue_component_stops_emitting_an_event():
    check_changes(
        """
        //- Row.vue
        <script setup>
        const emit = defineEmits(["rowClick"])
        function pick() { emit("rowClick") }
        </script>
        //- List.vue
        <script setup>
        import Row from "./Row.vue"
        </script>
        <template><Row @row-click.once="n++" @focus="n++" /></template>
        """,
        ("rowClick => picked", "removed List.vue:4"),
        ('{ emit("rowClick") } => {}', "[not-emitted] List.vue:4"),
    )
