from support.fixtures import check
from support.frameworks import check_changes

PAGE = "src/main/resources/templates/owners/details.html"
LAYOUT = "src/main/resources/templates/layout.html"
CLINIC = f"""
    //- src/OwnerController.java
    import org.springframework.stereotype.Controller;
    @Controller
    class OwnerController {{
        String show(Model model) {{
            model.addAttribute("owner", new Owner());
            return "owners/details";
        }}
    }}
    //- src/Owner.java
    import java.util.List;
    class Owner {{
        private String city;
        public String getCity() {{ return city; }}
        public List<Pet> getPets() {{ return null; }}
    }}
    class Pet {{ public boolean isNew() {{ return true; }} public String getCity() {{}} }}
    //- {PAGE}
    <html th:replace="~{{layout :: page}}"><table th:object="${{owner}}">
    <td th:text="*{{city}}"></td> //-> city=src/Owner.java:Owner.getCity
    <tr th:each="pet, row : ${{owner.pets}}">
    <td th:if="${{not #lists.isEmpty(row) and pet?.city eq 'x'}}"> //-> city=src/Owner.java:7
    [[${{pet.isNew()}}]]</td></tr></table></html> //-> src/Owner.java:Pet.isNew
    //- {LAYOUT}
    <html th:fragment="page"></html>
"""


def test_properties_are_read_through_their_getters():
    check(CLINIC)


def test_what_a_template_loses():
    check_changes(
        CLINIC,
        ("getPets => getAnimals", f"removed {PAGE}:3"),
        ("public String getCity() { return city; } => ", f"removed {PAGE}:2"),
        ('"owner" => "client"', f"removed {PAGE}:1 {PAGE}:3"),
        ({PAGE: None}, "removed src/OwnerController.java:6"),
        ({LAYOUT: None}, f"removed {PAGE}:1"),
    )
