# Page types of files in public-bugbounty-data. Model-labelled, from each page's title, first
# words and password fields. A sign-in product that many sites share is listed once.
login: [
  achmea/attenties.achmea.nl, adafruit/accounts.adafruit.com, amazon/account.hubportal.amazon.de,
  arlo/autodiscover.arlo.com, att/admin-workforcemanager.att.com, att/bbqual.wholesale.att.com,
  bentley/aia-pw.bentley.com, binary/admin.binary.com, bitdefender/asulunacht-ntsa.bitdefender.com,
  bitdefender/bdquiz.bitdefender.net, bitgo/billing.bitgo.com, cafebazaar/acadmin.cafebazaar.ir,
  caffeine/alertmanager-1.staging.rtcdn.caffeine.tv, casper/b2b.casper.com,
  centraalbeheer/beleggen.centraalbeheer.nl, clario/antiphishing.tz.clario.co,
  clickup/api.flatfile-2.clickup.com, clickup/app-cdn.clickup.com, clio/account.clio.com,
  cloudinary/admin.cloudinary.com, coda/airflow-prod.data.coda.io,
  creditkarma/accounts.creditkarma.com, crowdstrike/assetspublic.falcon.laggar.gcw.crowdstrike.com,
  cyberoam/aiteko10.ddns.cyberoam.com, datastax/apollo.datastax.com, directly/autodesk.directly.com,
  edmodo/api.edmodo.com, eurekosigorta/acente.eurekosigorta.com.tr, fitstar/admin.fitstar.com,
  google/0.drive.google.com, gs/aej-login.gs.com, gs/alternatives.analytics.gs.com,
  gs/ampf.ppselect.gs.com, harvestapp/2bi.harvestapp.com,
  hoteltonight-test/api-docs.hoteltonight-test.com, hoteltonight-test/api-h2.hoteltonight-test.com,
  ikarem/api.test.ikarem.io, indeed/adh.indeed.com, innogames/autopremium.innogames.de,
  interamerican/askme.interamerican.gr, intercom/app.intercom.io,
  interpolis/arbeidsongeschiktheidmeldenaov.interpolis.nl, invisionapp/98109-io.invisionapp.com,
  invisionapp/bankofamerica.invisionapp.com, itslearning/ahdpg.itslearning.com,
  itslearning/autodiscover.itslearning.com, kennasecurity/2fhelp.kennasecurity.com,
  limeinternal/airflow.limeinternal.com, line/bcrm-sandbox.line.me,
  livestream/beta-restricted-internal.donations.livestream.com, logitech/alert.logitech.com,
  mackeeper/account.mackeeper.com, magento/account.magento.com, mailjet/app.mailjet.com,
  microsoft/admin.imagine.microsoft.com, moneytree/accounts.moneytree.jp, my/1l.my.com,
  my/account.my.com, naver/account.matome.naver.jp, netflix/assetqc.netflix.com,
  netgear/alfresco.netgear.com, netgear/apidark-web-intelligence.netgear.com,
  newrelic/account.newrelic.com, nordvpn/affiliates.nordvpn.com, nubank/app.nubank.com.br,
  ok/autodiscover.ok.ru, oktapreview/athena.oktapreview.com, omise/backdoor.omise.co,
  outfra/auth.noti.dev.outfra.xyz, paytm/api-pos.paytm.com, pcapcloud/alqa.pcapcloud.com,
  periscope/admin.periscope.tv, pingone/admin.pingone.com,
  playstation/auth.software.eu.playstation.com, purevpn/api.atom.purevpn.com,
  reflexion/adtworld.reflexion.net, reflexion/app.reflexion.net, regiobank/academie.regiobank.nl,
  seek/analytics.seek.com.au, semmle/000.000.000.svn.git.semmle.com, simple/bank.simple.com,
  skyscanner/azuremfa.skyscanner.net, slack/2015-06-25-14-47.staging.slack.com, slack/arm.slack.com,
  smartsheet/admin.smartsheet.com, spotify/assets.spotify.com,
  spotifyforbrands/api1-staging.spotifyforbrands.com, starbucks/appcafe-cert-iad.starbucks.com,
  starleaf/announcer.starleaf.com, statuspage/anzgcis.statuspage.io,
  t-systems/assessment-planner.t-systems.com, t-systems/auth-misp.t-systems.com,
  telekom/abnahme-bau.evergabe.telekom.de, telekom/analytics.brand-dialog.telekom.com,
  telekom/antk-abnahme.telekom.de, tencent/58.cloud.tencent.com, tencent/8000.tencent.com,
  tenpay/bank.tenpay.com, tesla/auth-global-stage.tesla.com, tesla/billing.tesla.com,
  thefacebook/ash-agile-ext.thefacebook.com, torfs/b2b.torfs.be, tweakers/acis.tweakers.net,
  tweakers/adonis.tweakers.net, twilio/aim-a.ie1.twilio.com, udemy/admin.taxforms.udemy.com,
  ultimateears/admin.studio.ultimateears.com, ultimateears/backstage.ultimateears.com,
  upserve/academy.upserve.com, upserve/app.upserve.com, vanillaforums/analytics.vanillaforums.com,
  vanillastaging/220triathlon.vanillastaging.com, vismaonline/admin.internaltest.vismaonline.com,
  vismaonline/admin.stage.vismaonline.com, vk/0.vk.com,
  westernunion/agenttraining-uat.westernunion.com, xiaomi/account.xiaomi.com,
  yahoo/apipartners.store.yahoo.com, youtube/admin-green-qa.youtube.com
]
landing: [
  achmea/1.mig.cm.mijnleven.achmea.nl, allegrosandbox/1.allegroimg.allegrosandbox.pl, am/ark.am.ru,
  asnbank/beleggingsfondsen.asnbank.nl, atlassian/ace.atlassian.com, backblaze/api.backblaze.com,
  bentley/bentleyinstitute.bentley.com, betfair/20.betfair.ro, betfair/2fmcasino.betfair.com,
  betfair/afiliados.betfair.it, binance/academy.binance.com, binary/affiliates.binary.com,
  bmw/ah-melkus.bmw.de, breadcrumb/1017-uatvaccines.breadcrumb.com, byspotify/allears.byspotify.com,
  centraalbeheer/10jaarwegwijs.centraalbeheer.nl, cruisecritic/api.cruisecritic.com,
  crypto/auth.crypto.com, deribit/asia.deribit.com, dji/accounts.dji.com,
  eccouncil/aspen.eccouncil.org, elvenar/beta.wiki.elvenar.com, fb/australia.fb.com,
  fbto/acc-login.fbto.nl, flickr/api.flickr.com, githubapp/atom-io-staging.githubapp.com,
  gitter/api-beta-staging.gitter.im, google/apps.google.com, grabpay/api.grabpay.com,
  helium/auth.helium.com, hyatt/bethlehem.place.hyatt.com, innogames/0.innogames.com,
  intercom/28bbe7485b6b4c12f8de02e5cc92cd452a0b5f4c-ios-1-10-1.mobile-sdk-api.intercom.io,
  lastpass/accounts.lastpass.com, luxuryretreats/akamai.luxuryretreats.com,
  magisto/api.v3.test.magisto.com, mail/00004341.mail.ru, makers/beta.makers.com,
  microsoft/adinsight.beta.ads-int.microsoft.com, mini/augsburg-service.mini.de, muz/app.muz.li,
  naver/alpha-cc.naver.jp, netflix/account.eu-west-1.prodaa.netflix.com,
  offensive-security/auth.offensive-security.com, omise/assets.omise.co, onedrive/api.onedrive.com,
  paypal/active-mobile.paypal.com, pinterest/analytics.pinterest.com,
  planethoster/assets.planethoster.com, playstation/at.playstation.com, reset/au.reset.tech,
  roku/advertising.roku.com, rubygems/api.rubygems.org, segment/app-canary.segment.com,
  semrush/10.72.104.128cdn.semrush.com, sf/14.xb.sf.net, sf/acoma.sf.net, shopify/api.shopify.com,
  simple/13coolbikers.simple.com, smartcontract/about.smartcontract.com,
  snapchat/advertising.snapchat.com, snsbank/api.snsbank.nl, sophos/accounts.home-dev.sophos.com,
  soundtrap/atc.soundtrap.com, spotify/artists.spotify.com,
  spotifyforbrands/app-engine-test.spotifyforbrands.com, squareup/api-au.squareup.com,
  synack/acropolis.synack.com, t-mobile/apk.t-mobile.cz, test-socrata/api.us.test-socrata.com,
  thuisbezorgd/beta.thuisbezorgd.nl, tiktok/ads-sg.tiktok.com, trello/api.trello.com,
  tribalwars/253axs1.tribalwars.cash, tripadvisor/ar.tripadvisor.com,
  trustpilot/au.company.trustpilot.com, tweakers/awards.tweakers.net, tweakimg/92.tweakimg.net,
  twitter/analytics.twitter.com, unibet/be-nl.unibet.com, vhx/americanwaitress.vhx.tv,
  viator/14368.m.viator.com, visma/aiworks.visma.com, vulnerbug/645892349820.vulnerbug.com,
  woonfonds/aflossingsvrij.woonfonds.nl, yahoo/astrology.shine.yahoo.com, yahoo/auto.yahoo.com,
  yammer/about.yammer.com, yelpreservations/api.staging.yelpreservations.com,
  youtube/ads.youtube.com, zakazaka/aks.zakazaka.ru
]
captcha: [
  canva/about.canva.com, challonge/00nation.challonge.com,
  fanduel/account.prelive.sportsbook.fanduel.com, gusto-demo/api.gusto-demo.com,
  lystit/agif.lystit.com, paradex/api.paradex.io, pyszne/aux.pyszne.pl,
  rezserver/admin.rezserver.com, scoober/api.scoober.com, upwork/aol.upwork.com,
  vanillacommunities/behaviour-dbdl.vanillacommunities.com
]
waf_block: [
  blockchain/backoffice.blockchain.info, devolksbank/betervoorelkaar.devolksbank.nl,
  forescout/api.fem-stage-inc.forescout.com, forescoutcloud/app.iris.acceptance.forescoutcloud.net,
  goldman/api.ayco.goldman.com, gsam/allvue.api.gsam.com, ing/acceptance.ing.com,
  kali/ar.docs.kali.org, loanbuilder/api.loanbuilder.com, marcus/akastg.blue.api.marcus.com,
  netgear/arloqa2.netgear.com, pcapcloud/alight-devtrunk.pcapcloud.com, purevpn/beta.purevpn.com,
  streamlabs/beta.streamlabs.com, swiftfinancial/api.dev.swiftfinancial.com, unibet/bg.unibet.com
]
directory_listing: [
  cloudways/apt.cloudways.com, k8s/apt.k8s.io, libav/aruru.libav.org,
  videolan/artifacts.videolan.org
]
default_page: [
  arlo/arlo-device-dev.messaging.arlo.com, binary/backoffice.binary.com,
  centrify/autodiscover.centrify.com, hicloud/appdl.hicloud.com, hitmanpro/alert.hitmanpro.com,
  lahitapiola/authenticate.lahitapiola.fi, live/am3.notify.live.net,
  miui/api.calendar.intl.miui.com, xiaomi/a.video.xiaomi.com
]
parked: [
  equalizerproject/a.equalizerproject.com
]
coming_soon: [
  basicattentiontoken/balance-staging.mercury.basicattentiontoken.org,
  samsung/adn-stg.yourservice.samsung.com
]
other: [
  18f/agile-labor-categories.18f.gov, acorns/app.acorns.com, aiven/api.aiven.io,
  arlo/ambassador-eks-clientapi-dev.arlo.com, bitdefender/arca.bitdefender.com,
  brave/admin.ads.brave.com, buffer/amplify-analyze.buffer.com, certsy/auth.certsy.com,
  challonge/api.challonge.com, codefi/api.bridge-borrow.codefi.network, coinbase/api.coinbase.com,
  djiservice/aeroscope-cn.djiservice.org, dovecot/backup.dovecot.org, gitlab/advisories.gitlab.com,
  grab/ad-manager-ui.grab.com, grepolis/assetsdevelop.grepolis.com, hackerone/api.hackerone.com,
  hyperledger/besu.hyperledger.org, ibotta/app.dev.ibotta.com, icq/100018585.home.icq.com,
  imgur/api.imgur.com, invisionapp/22.invisionapp.com, lifeomic/apps.us.lifeomic.com,
  logi/api.video.logi.com, miui/accessibility.miui.com, mopub/app.mopub.com,
  nextiva/analytics.nextiva.com, nozbe/4.nozbe.com, oneplus/api.oneplus.cn,
  open-xchange/alcatraz.open-xchange.com, pantheon/acsf-intermediate-mysql.pmt-staging.pantheon.io,
  plaid/api.my-commits.plaid.com, rbx/artifactory-edge01.rbx.com, redoxengine/10x.redoxengine.com,
  repostnetwork/app.repostnetwork.com, spotifyresonate/audiences.spotifyresonate.com,
  transferwise/api-docs-legacy.transferwise.com, uber/base.uber.com, ubnt/account.ubnt.com,
  vimeo/authy.vimeo.com, visma/api.severa.stag.visma.com,
  vismaonline/api.internaltest.vismaonline.com, youneedabudget/api.youneedabudget.com
]
