package ballast.submit;

import ballast.common.privacy.Accountant;
import ballast.common.privacy.Adjacency;
import ballast.common.privacy.PrivacyEvent;

/** Prints the ε of a Gaussian mechanism whose noise equals its sensitivity. */
public final class PriceNoise {
  private PriceNoise() {}

  public static void main(String[] args) {
    PrivacyEvent release = new PrivacyEvent.Gaussian(1);
    System.out.println(Accountant.PLD.price(release, 1e-5, Adjacency.REPLACE_ONE).epsilon());
  }
}
