package example;

import com.hashicorp.cdktf.App;
import com.hashicorp.cdktf.TerraformOutput;
import com.hashicorp.cdktf.TerraformStack;
import imports.greeting.Greeting;
import imports.random.pet.Pet;
import imports.random.provider.RandomProvider;

public class Main {
    public static void main(String[] args) {
        App app = new App();
        TerraformStack web = new TerraformStack(app, "web");
        new RandomProvider(web, "random");
        Pet pet = Pet.Builder.create(web, "pet").length(2).build();
        Greeting greeting = Greeting.Builder.create(web, "greeting").name(pet.getId()).build();
        TerraformOutput.Builder.create(web, "text").value(greeting.getTextOutput()).build();
        app.synth();
    }
}
